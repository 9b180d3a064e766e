-- docs/graph.md explains each table.

-- What the documents say.
CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE file (name TEXT PRIMARY KEY, format TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE part (id INTEGER PRIMARY KEY, file TEXT NOT NULL, document TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE sentence (
    id INTEGER PRIMARY KEY, part INTEGER NOT NULL, page INTEGER, start INTEGER, "end" INTEGER, text TEXT NOT NULL
);
CREATE TABLE statement (
    id INTEGER PRIMARY KEY, sentence INTEGER NOT NULL,
    x INTEGER NOT NULL, phrase INTEGER, y INTEGER NOT NULL, stance TEXT NOT NULL, confidence REAL NOT NULL,
    x_start INTEGER NOT NULL, x_end INTEGER NOT NULL, y_start INTEGER NOT NULL, y_end INTEGER NOT NULL,
    link INTEGER
);
CREATE TABLE term (
    id INTEGER PRIMARY KEY, text TEXT NOT NULL, meaning TEXT NOT NULL, folded TEXT NOT NULL,
    entity INTEGER, is_alias INTEGER NOT NULL DEFAULT 1, count INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE phrase (
    id INTEGER PRIMARY KEY, text TEXT NOT NULL, is_label INTEGER NOT NULL, count INTEGER NOT NULL DEFAULT 0,
    core TEXT, is_flipped INTEGER, proposed TEXT, is_proposed_turned INTEGER,
    relation INTEGER, is_turned INTEGER
);

-- What its users say.
CREATE TABLE correction (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, action TEXT NOT NULL, summary TEXT NOT NULL, details TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0
);

-- What follows from both.
CREATE TABLE entity (id INTEGER PRIMARY KEY, name TEXT NOT NULL, count INTEGER NOT NULL);
CREATE TABLE relation (id INTEGER PRIMARY KEY, name TEXT NOT NULL, count INTEGER NOT NULL DEFAULT 0);
CREATE TABLE link (
    id INTEGER PRIMARY KEY, x INTEGER NOT NULL, relation INTEGER NOT NULL, y INTEGER NOT NULL, stance TEXT NOT NULL,
    probability REAL NOT NULL, count INTEGER NOT NULL, is_contested INTEGER NOT NULL DEFAULT 0, verdict TEXT
);
CREATE TABLE corrected (id INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE search USING fts5 (names, detail = none, prefix = '1 2');
