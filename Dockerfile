FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/croptwin
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY shared shared
COPY services services
COPY worker worker
COPY migrations migrations
RUN /opt/croptwin/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
# rasterio's wheel links to the system's expat, which the slim image lacks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home croptwin \
    && install --directory --owner croptwin --mode 700 /data
COPY --from=build /opt/croptwin /opt/croptwin
ENV PATH=/opt/croptwin/bin:$PATH \
    CROPTWIN_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/home/croptwin/.cache/numba \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/croptwin
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["croptwin"]
CMD ["serve", "--host", "0.0.0.0"]
