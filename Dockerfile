FROM debian:12-slim AS base
COPY scripts/apt-install.sh /opt/scripts/
COPY scripts/setup/tesseract.sh /opt/scripts/setup/
RUN bash /opt/scripts/apt-install.sh python3 libpython3.11 ca-certificates poppler-utils \
    && bash /opt/scripts/setup/tesseract.sh \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
ARG EXTRAS=rapidocr,broker,s3,parquet
RUN bash /opt/scripts/apt-install.sh python3-venv python3-dev gcc g++
COPY . /source
RUN python3 -m venv /opt/ocrtriage \
    && /opt/ocrtriage/bin/pip install -q "pip>=25.3" \
    && OCRTRIAGE_MUST_COMPILE=1 /opt/ocrtriage/bin/pip install -q \
        -c /source/constraints.txt --build-constraint /source/constraints.txt "/source[$EXTRAS]"

FROM base
COPY --from=build /opt/ocrtriage /opt/ocrtriage
RUN useradd --uid 1000 --home-dir /data --create-home --skel /dev/null ocrtriage
ENV PATH=/opt/ocrtriage/bin:$PATH LANG=C.UTF-8
USER 1000
WORKDIR /data
ENTRYPOINT ["ocrtriage"]
CMD ["--help"]
