FROM rust:1 AS build
WORKDIR /src
COPY . .
RUN cargo build --release && mkdir -p /image/data && cp target/*/release/{{name}} /image/

# The executable is static, so the image holds nothing else.
FROM scratch
COPY --from=build /image/{{name}} /{{name}}
COPY --from=build --chown=65534:65534 /image/data /data
USER 65534:65534
WORKDIR /data
ENTRYPOINT ["/{{name}}"]
