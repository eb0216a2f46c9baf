# Untested: this file has not been built. docs/http.md shows its use.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin stillso

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 stillso \
    && install -d -o stillso -m 0700 /data /keys
COPY --from=build /src/target/release/stillso /usr/local/bin/stillso
USER stillso
# The keyring has a volume of its own, so that a copy of the data does not take its keys along.
ENV STILLSO_HOME=/data STILLSO_KEYRING=/keys/keyring.json HF_HOME=/data/models
VOLUME /data /keys
EXPOSE 8080
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/health"]
ENTRYPOINT ["stillso"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
