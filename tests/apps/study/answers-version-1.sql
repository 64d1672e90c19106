-- A study's database as schema version 1 wrote it, with one simulated answer. Never edit it.
PRAGMA application_id=1246975052;
PRAGMA user_version=1;
BEGIN TRANSACTION;
CREATE TABLE answers (
        participant INTEGER NOT NULL, step INTEGER NOT NULL, position INTEGER NOT NULL,
        question TEXT NOT NULL, kind TEXT NOT NULL, response TEXT NOT NULL, value REAL,
        phase TEXT NOT NULL, task TEXT NOT NULL, block INTEGER, trial INTEGER, repetition INTEGER,
        factors TEXT NOT NULL, item TEXT NOT NULL, place INTEGER, stimulus TEXT NOT NULL,
        correct INTEGER, rt_ms REAL,
        PRIMARY KEY (participant, step, position),
        FOREIGN KEY (participant, step) REFERENCES steps ON DELETE CASCADE
    );
INSERT INTO "answers" VALUES(1,0,0,'accepted','yes_no','yes',1.0,'main','timing',1,1,1,'{"offset_ms": "450"}','',NULL,'0123abcd.mp4',NULL,500.0);
CREATE TABLE keys (
        digest TEXT PRIMARY KEY,
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE
    );
CREATE TABLE participants (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL CHECK (source IN ('person', 'preview', 'simulated')),
        steps INTEGER NOT NULL, slot INTEGER NOT NULL, levels TEXT NOT NULL, draft INTEGER NOT NULL,
        external_id TEXT, external_study TEXT, external_session TEXT,
        done INTEGER NOT NULL DEFAULT 0, started REAL NOT NULL, seen REAL NOT NULL,
        UNIQUE (source, external_id)
    );
INSERT INTO "participants" VALUES(1,'simulated',1,0,'{"contact": "apart"}',0,NULL,NULL,NULL,1,1.79821593930239176754e+09,1.79821593930634522433e+09);
CREATE TABLE revisions (
        number INTEGER PRIMARY KEY, file BLOB NOT NULL, outline TEXT NOT NULL, served REAL NOT NULL
    );
INSERT INTO "revisions" VALUES(1,X'76657273696F6E3A2031','{"plan": "0"}',1.79821593928738379481e+09);
CREATE TABLE steps (
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        step INTEGER NOT NULL, received REAL NOT NULL, revision INTEGER REFERENCES revisions,
        frames INTEGER, dropped_frames INTEGER, plays INTEGER, sync_error_ms REAL, hidden_ms REAL,
        video_px INTEGER,
        PRIMARY KEY (participant, step)
    );
INSERT INTO "steps" VALUES(1,0,1.79821593930634522433e+09,1,120,2,1,NULL,NULL,NULL);
CREATE INDEX failed_checks ON answers (participant) WHERE correct = 0;
CREATE INDEX keys_of ON keys (participant);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('participants',1);
COMMIT;
