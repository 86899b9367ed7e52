import { Call, type CallOf, Serves } from '@deedgate/auth';
import { consoleRoutes, Problem } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file is bundled into dist/chunks. */
const BUILT = fileURLToPath(new URL('../console', import.meta.url));

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), geolocation=(), microphone=()',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

const NOT_BUILT = `<!doctype html>
<html lang="en">
<title>Deedgate</title>
<h1>The console is not built</h1>
<p>Run <code>npm run build</code>, and load this page again. The API works without it.</p>
</html>
`;

@Controller()
export class ConsoleController {
  private readonly root;
  private readonly headers;

  constructor({ config, env }: Runtime) {
    this.root = env['DEEDGATE_CONSOLE_DIR'] ?? BUILT;
    const https = config.url?.startsWith('https:');
    this.headers = { ...HEADERS, ...(https && { 'strict-transport-security': 'max-age=31536000' }) };
  }

  @Serves(consoleRoutes.getConsole)
  async page(@Call() { reply }: CallOf<typeof consoleRoutes.getConsole>) {
    const page = await this.file(reply, this.root, 'index.html', 'no-cache');
    if (!page) reply.code(503).type('text/html; charset=utf-8');
    return page ?? NOT_BUILT;
  }

  /** An asset's name holds the hash of its content. */
  @Serves(consoleRoutes.getConsoleAsset)
  async asset(@Call() { reply, id }: CallOf<typeof consoleRoutes.getConsoleAsset>) {
    const asset = await this.file(reply, join(this.root, 'assets'), id, 'public, max-age=31536000, immutable');
    if (!asset) throw new Problem(404, 'not_found', 'The console has no such file.');
    return asset;
  }

  private async file(reply: FastifyReply, root: string, name: string, caching: string) {
    const { send } = await import('@fastify/send');
    reply.headers(this.headers);
    // A package's files all bear one date, so neither that nor an ETag made from it tells versions apart.
    const options = { root, index: false, acceptRanges: false, etag: false, lastModified: false };
    const { type, statusCode, headers, stream } = await send(reply.request.raw, encodeURIComponent(name), options);
    if (type !== 'file') return undefined;
    reply.code(statusCode).headers(headers).header('cache-control', caching);
    return stream;
  }
}
