import Sqlite from 'better-sqlite3';

const disks = new Map();

/** Real SQLite in memory. Schemas and statements cost more to make than a schedule does to run, so they are kept. */
function openDisk() {
  const db = new Sqlite(':memory:');
  db.pragma('temp_store = MEMORY');
  const statements = new Map();
  const prepare = db.prepare.bind(db);
  db.prepare = (sql) => statements.get(sql) ?? statements.set(sql, prepare(sql)).get(sql);
  const pragma = db.pragma.bind(db);
  let version;
  db.pragma = (sql, options) => (sql === 'user_version' ? (version ||= pragma(sql, options)) : pragma(sql, options));
  let tables = [];
  return {
    db,
    wipe() {
      if (tables.length === 0) tables = prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
      for (const table of tables) db.prepare(`DELETE FROM ${table}`).run();
    },
  };
}

/** The database in which a machine keeps a projection: as its last process left it, or else empty. */
export function diskOf(machine, projection) {
  const name = `${machine.name} ${projection.name}`;
  if (!disks.has(name)) disks.set(name, openDisk());
  const disk = disks.get(name);
  if (!machine.indexes.has(name)) disk.wipe();
  machine.indexes.add(name);
  return disk.db;
}
