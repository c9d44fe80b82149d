FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /rote ./cmd/rote

FROM debian:bookworm-slim
RUN apt-get update && \
    apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell ffmpeg fonts-dejavu-core python3 tini tzdata && \
    rm -rf /var/lib/apt/lists/*
COPY --from=build /rote /usr/local/bin/rote
ENV ROTE_DATA=/data
VOLUME /data
EXPOSE 7683
HEALTHCHECK --interval=10s --timeout=5s \
    CMD ["python3", "-c", "import http.client; c = http.client.HTTPConnection('127.0.0.1', 7683); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
# tini reaps what a browser leaves behind.
ENTRYPOINT ["tini", "--", "rote"]
CMD ["serve", "--addr", "0.0.0.0:7683"]
