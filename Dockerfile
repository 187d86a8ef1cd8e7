# The worker of docker-compose.yml. Debian, because Temporal's SDK has no build for Alpine's musl.
FROM node:20.20.2-bookworm
WORKDIR /opt/autoresearch

RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*

ARG AGENT_PACKAGES=
RUN if [ -n "$AGENT_PACKAGES" ]; then npm install --global $AGENT_PACKAGES; fi

COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs && ln -s /opt/autoresearch/bin/autoresearch.js /usr/local/bin/autoresearch

# The owner of the mounted project, so that git trusts it and what a run writes there is yours.
ARG USER_ID=1000
RUN usermod --non-unique --uid "$USER_ID" node
USER node
# The second tells Codex that its own sandbox may not start here.
ENV HOME=/home/node AUTORESEARCH_IN_CONTAINER=1
WORKDIR /home/node
CMD ["autoresearch", "worker"]
