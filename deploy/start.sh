#!/bin/sh
# Starts the dashboard in the image, passing flags on to Streamlit. With --check, asks if it is up.
set -eu

if [ "${1:-}" = --check ]; then
    base=$(echo "/${STREAMLIT_SERVER_BASE_URL_PATH:-}/" | tr -s /)
    # A proxy that is set for reaching the outside cannot reach this container.
    export no_proxy='*'
    exec python -c "import sys, urllib.request; urllib.request.urlopen(sys.argv[1], timeout=8)" \
        "http://127.0.0.1:${STREAMLIT_SERVER_PORT:-8501}${base}_stcore/health"
fi

# numba reads its cache only from a folder it can write to. On another processor than the image
# was built on, it compiles again here, before the first visitor can arrive.
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /app/kernels/. "$NUMBA_CACHE_DIR"
python -c "import gbt.booster; gbt.booster.warm_up()"

export STREAMLIT_SERVER_ADDRESS="${STREAMLIT_SERVER_ADDRESS:-0.0.0.0}"
export STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE=true
export STREAMLIT_SERVER_MAX_UPLOAD_SIZE="$GBT_MAX_UPLOAD_MB"
exec streamlit run app.py --server.headless=true "$@"
