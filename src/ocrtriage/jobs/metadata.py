"""Read what a file of any kind says about itself, under the names that Apache Tika uses."""

from ocrtriage.formats.file_types import FileKind
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.workers.base import Context, JobKind

Metadata = dict[str, str | list[str]]
KIND: JobKind[PageBatch, Metadata] = JobKind(__name__, PageBatch, Metadata, batch_size=0)


def run(job: PageBatch, context: Context) -> Metadata:
    file = open_file(job.sha256, job.locations, context)
    found: dict[str, str | list[str] | None] = {}
    if file.type.kind is FileKind.PDF:
        from ocrtriage.pdf.info import iso_date, read_info

        info = read_info(file.as_pdf(context.heartbeat), context.passwords)
        found = {
            "dc:creator": info.author,
            "dc:subject": info.subject,
            "dcterms:modified": iso_date(info.mod_date),
            "pdf:docinfo:keywords": info.keywords,
            "pdf:producer": info.producer,
            "xmp:CreatorTool": info.creator,
        }
    properties = file.properties(context.passwords)
    found |= {"dc:title": properties.title, "dcterms:created": properties.date}
    if mail := properties.mail:
        found |= {"dc:creator": mail.sender, "Message-From": mail.sender, "Message-To": list(mail.to)}
        found |= {"Message-Cc": list(mail.cc), "Message-Bcc": list(mail.bcc)}
    return {name: value for name, value in found.items() if value}
