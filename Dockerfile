FROM debian:12 AS build
COPY . /source
RUN /source/dev package

FROM debian:12-slim
COPY --from=build /source/build/packages/*.deb /tmp/
# git is for sources that are repositories, and python3 for exec plugins.
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/*.deb git python3 \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --system --create-home --home-dir /data flakecast
USER flakecast
WORKDIR /data
VOLUME /data
EXPOSE 8710
ENTRYPOINT ["flakecast"]
CMD ["--help"]
