# From the repository's root, with the target cpu, cuda or rocm:
#
#   docker build --file docker/Dockerfile --target cuda --tag placewire:cuda .
#
# All three are Debian, whose LLVM builds kernels for cpu, and whole programs. A vendor's image gives only
# its toolkit, and its glibc must be no newer than Debian's.
ARG DEBIAN_IMAGE=debian:bookworm-slim
ARG CUDA_IMAGE=nvidia/cuda:13.0.0-devel-ubuntu22.04
ARG ROCM_IMAGE=rocm/dev-ubuntu-22.04:6.3-complete

FROM ${CUDA_IMAGE} AS cuda-toolkit
FROM ${ROCM_IMAGE} AS rocm-toolkit

# The server compiles what its users send, so the compilers stay in the image.
FROM ${DEBIAN_IMAGE} AS system
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates curl g++ libcjson1 libclang-common-22-dev libclang-cpp22 libcsv3 libdw1 \
        libopenblas0 libseccomp2 libssl3 libutf8proc2 libwebsockets17 lld-22 nodejs \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin placewire

FROM system AS build
COPY . /source
RUN /source/dev install /release

FROM system AS build-with-cuda
COPY --from=cuda-toolkit /usr/local/cuda/include/ /usr/local/cuda/include/
COPY . /source
RUN /source/dev install /release

FROM system AS server
USER 10001:10001
EXPOSE 8765
HEALTHCHECK CMD curl --fail --silent --insecure https://127.0.0.1:8765/health \
    || curl --fail --silent http://127.0.0.1:8765/health
ENTRYPOINT ["placewire"]
CMD ["serve", "--listen", "0.0.0.0:8765", "--no-banner", "--log-format", "json", \
    "--config", "/etc/placewire/config.json"]

FROM server AS cuda
COPY --from=cuda-toolkit /usr/local/cuda/ /usr/local/cuda/
COPY --from=build-with-cuda /release/ /usr/local/
# The container runtime brings the driver, and some clusters mount it at /usr/local/nvidia.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/cuda/lib64:/usr/local/nvidia/lib64

FROM server AS rocm
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libdrm-amdgpu1 libnuma1 \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
COPY --from=rocm-toolkit /opt/rocm/ /opt/rocm/
COPY --from=build /release/ /usr/local/
ENV LD_LIBRARY_PATH=/opt/rocm/lib

FROM server AS cpu
COPY --from=build /release/ /usr/local/
