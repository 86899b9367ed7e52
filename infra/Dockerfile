ARG NODE=22.22.3

# The full image, in case better-sqlite3 has to be compiled.
FROM node:${NODE}-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN node scripts/build.mjs --no-types && npm prune --omit=dev --ignore-scripts

FROM node:${NODE}-bookworm-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN apt-get update && apt-get install -y --no-install-recommends curl openssl && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node /data /certs/ca /certs/node \
    && printf '#!/bin/sh\nexec node /app/dist/cli.js "$@"\n' > /usr/local/bin/deedgate \
    && chmod 755 /usr/local/bin/deedgate
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY infra/eventstore infra/eventstore
ENV NODE_ENV=production
USER 1000:1000
EXPOSE 7400
CMD ["deedgate", "serve", "--config", "/etc/deedgate/deedgate.yaml", "--host", "0.0.0.0", "--data", "/data"]
