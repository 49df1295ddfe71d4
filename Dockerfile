# Any image with cargo, a C compiler and glibc 2.34 or later, whose static form can resolve names.
ARG BUILDER=rust:1.100-bookworm

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
# Naming the target keeps the static flag away from build scripts and macros.
RUN RUSTFLAGS="-C target-feature=+crt-static -C strip=symbols" \
    cargo install --locked --path . --target host-tuple --target-dir /tmp/target --root /built \
    && rm -r /tmp/target
# A new volume takes its owner from the folder that it covers.
RUN mkdir -p /folders/state /folders/parties && cd /folders/parties \
    && mkdir ca member-1 member-2 member-3 member-4 member-5 poor-agent trainer trainee visitor test

FROM scratch
COPY --from=build /built/bin/tutelage /tutelage
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /folders /
USER 65532:65532
ENV TUTELAGE_ADMIN_LISTEN=127.0.0.1:9090
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s \
    CMD ["/tutelage", "check", "--health", "127.0.0.1:9090"]
ENTRYPOINT ["/tutelage"]
