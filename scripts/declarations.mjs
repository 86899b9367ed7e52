import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, posix, relative, sep } from 'node:path';
import ts from 'typescript';

/**
 * Writes the .d.ts files of the entries and all that they import. Outside this workspace neither `@deedgate/NAME` nor a
 * path without an extension resolves, so each becomes a relative path to a .js name.
 */
export function emitDeclarations(entries, outDir) {
  const { config } = ts.readConfigFile('tsconfig.base.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent({ ...config, files: entries }, ts.sys, process.cwd());
  const emitting = { ...options, noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: '.', outDir };

  const portable = (specifier, source) => {
    if (!/^(\.|@deedgate\/)/.test(specifier)) return specifier;
    const { resolvedFileName } = ts.resolveModuleName(specifier, source, options, ts.sys).resolvedModule;
    const path = relative(dirname(source), resolvedFileName).replaceAll(sep, posix.sep);
    return `./${path.replace(/\.ts$/, '.js')}`;
  };

  const write = (file, text, _bom, _onError, [source]) => {
    let rewritten = text;
    const imports = ts.preProcessFile(text).importedFiles.sort((a, b) => b.pos - a.pos);
    for (const { fileName, pos } of imports) {
      const start = pos + 1;
      rewritten =
        rewritten.slice(0, start) + portable(fileName, source.fileName) + rewritten.slice(start + fileName.length);
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, rewritten);
  };

  const roots = entries.map((entry) => ts.sys.resolvePath(entry));
  const { diagnostics } = ts.createProgram(roots, emitting).emit(undefined, write);
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}
