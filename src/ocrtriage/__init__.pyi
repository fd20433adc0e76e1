from .api.archive import Archive
from .api.documents import Document, Page
from .api.extraction import extract
from .api.inspection import inspect
from .archive.audit.statement import AuditPage, Statement
from .archive.copies.folder import CopyReport
from .archive.exports.export import ExportReport
from .archive.forget import Forgotten
from .archive.ocr.cost import Cost, Costs, Rate
from .archive.ocr.estimate import Estimate, TierEstimate
from .archive.ocr.plan import OcrReport
from .archive.replacing.report import ReplaceReport
from .archive.scan.run import ScanReport
from .archive.search import Gap, Hit, SearchResults
from .archive.status import Answers, Copies, EndState, LastRun, OpenCause, Place, Status, WholeCatalog
from .archive.unattended.report import RunReport
from .catalog.files import Cause, Example
from .catalog.ocr_work import Backlog
from .catalog.runs import Counts, Run
from .catalog.totals import Tally, Totals
from .compat.calls import Processed, detect_pdf_type, process_pdf
from .compat.pdf_types import Detection, PageOcrReasons, PdfError, PdfType
from .errors import OcrtriageError, UsageError
from .model.evidence import Evidence
from .model.labels import Answer
from .model.layout import Block, BlockKind, Cell, Line, PageLayout, Word
from .model.locations import Location, NoticeKind, Remark
from .model.ocr import OcrStatus, Tier
from .model.progress import Progress
from .model.records import FileRecord, PageRecord, SearchableCopy
from .model.results import Member, PageResult, Problem, Reason, Result, TextSource, Verdict
from .settings import Settings, load_settings
from .text.markdown.records import PageMarkdown
from .version import __version__

__all__ = [
    "Answer",
    "Answers",
    "Archive",
    "AuditPage",
    "Backlog",
    "Block",
    "BlockKind",
    "Cause",
    "Cell",
    "Copies",
    "CopyReport",
    "Cost",
    "Costs",
    "Counts",
    "Detection",
    "Document",
    "EndState",
    "Estimate",
    "Evidence",
    "Example",
    "ExportReport",
    "FileRecord",
    "Forgotten",
    "Gap",
    "Hit",
    "LastRun",
    "Line",
    "Location",
    "Member",
    "NoticeKind",
    "OcrReport",
    "OcrStatus",
    "OcrtriageError",
    "OpenCause",
    "Page",
    "PageLayout",
    "PageMarkdown",
    "PageOcrReasons",
    "PageRecord",
    "PageResult",
    "PdfError",
    "PdfType",
    "Place",
    "Problem",
    "Processed",
    "Progress",
    "Rate",
    "Reason",
    "Remark",
    "ReplaceReport",
    "Result",
    "Run",
    "RunReport",
    "ScanReport",
    "SearchResults",
    "SearchableCopy",
    "Settings",
    "Statement",
    "Status",
    "Tally",
    "TextSource",
    "Tier",
    "TierEstimate",
    "Totals",
    "UsageError",
    "Verdict",
    "WholeCatalog",
    "Word",
    "__version__",
    "detect_pdf_type",
    "extract",
    "inspect",
    "load_settings",
    "process_pdf",
]
