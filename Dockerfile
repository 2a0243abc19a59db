# Any Debian-like base with Python 3.14 or 3.15 will do.
ARG BASE=python:3.14-slim

# hadolint ignore=DL3006
FROM ${BASE}

COPY requirements.txt /app/
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --only-binary :all: -r /app/requirements.txt \
    && find /opt/venv -type d -name tests -prune -exec rm -r {} +

WORKDIR /app
COPY .streamlit/config.toml .streamlit/
COPY app.py deploy/start.sh ./
COPY pages pages
COPY gbt gbt

ENV PATH=/opt/venv/bin:$PATH
RUN python -m compileall -q . \
    && NUMBA_CACHE_DIR=/app/kernels python -c "import gbt.booster; gbt.booster.warm_up()" \
    && chmod -R a+rX /app

# /dev/shm stays writable when the root file system is read-only.
ENV HOME=/dev/shm \
    TMPDIR=/dev/shm \
    NUMBA_CACHE_DIR=/dev/shm/kernels \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    MALLOC_ARENA_MAX=2 \
    GBT_DATA_DIR=/data

# Tighter than on one's own machine; docs/hosting.md explains each.
ENV GBT_MAX_UPLOAD_MB=10 \
    GBT_MAX_UNPACKED_MB=50 \
    GBT_MAX_ROWS=100000 \
    GBT_MAX_COLUMNS=200 \
    GBT_MAX_CLASSES=20 \
    GBT_MAX_MODEL_MB=10 \
    GBT_MAX_MODEL_NODES=260000 \
    GBT_MAX_POINTS=20000 \
    GBT_MAX_TREES=1000 \
    GBT_MAX_PLAYER_LEAVES=130000 \
    GBT_MAX_PLAYER_ROW_TREES=25000000 \
    GBT_MEMORY_MB=2000 \
    GBT_JOB_SECONDS=300

USER 10001:10001
EXPOSE 8501
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["sh", "/app/start.sh", "--check"]
ENTRYPOINT ["sh", "/app/start.sh"]
