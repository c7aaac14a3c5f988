-- A store as the first schema had it, after one scan. It must stay as it is.
PRAGMA application_id = 0x464c4b43;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE alerts (
    place BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, sink TEXT NOT NULL, subject TEXT NOT NULL,
    summary TEXT NOT NULL, envelope TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
    attempts BIGINT NOT NULL, tried_at BIGINT NOT NULL, not_before BIGINT NOT NULL);
INSERT INTO "alerts" VALUES(1,'695aae2baac43d23','log','695aae2baac43d23','backlog digest of 1 incident','{"topic":"digest","alert_id":"695aae2baac43d23","event":"digest","reason":"backlog","time":"2026-01-05T10:10:00Z","findings":[{"id":"2545073526","kind":"red","severity":"warning","status":"open","title":"test is red","subject":{"job":"test","repos":["acme/app"]},"first_seen":"2026-01-05T09:50:00Z","last_seen":"2026-01-05T09:50:00Z","score":1.0,"detector":"red","details":["The rule red matched 1 time."],"figures":{"count":1.0,"rate":1.0,"streak":1.0,"total":1.0},"cost":{"reds":1,"reruns":0,"runner_minutes":9.9},"evidence":[{"repo":"acme/app","workflow":"ci","run_id":"1","attempt":1,"job":"test","job_id":"1000","outcome":"fail","finished_at":"2026-01-05T09:50:00Z"}],"evidence_total":1}]}','sent','',1,1798208981,0);
CREATE TABLE incidents (id TEXT PRIMARY KEY, over_since BIGINT NOT NULL, body TEXT NOT NULL);
INSERT INTO "incidents" VALUES('2545073526',0,'{"acknowledged":false,"ending":"","explained_by":"","heard":true,"id":"2545073526","latest":{"detector":"red","facets":{"repos":["acme/app"]},"first_seen":1767606600,"json":"{\"id\":\"0756f8afd8\",\"kind\":\"red\",\"severity\":\"warning\",\"status\":\"open\",\"title\":\"test is red\",\"subject\":{\"job\":\"test\",\"repos\":[\"acme/app\"]},\"first_seen\":\"2026-01-05T09:50:00Z\",\"last_seen\":\"2026-01-05T09:50:00Z\",\"score\":1.0,\"detector\":\"red\",\"details\":[\"The rule red matched 1 time.\"],\"figures\":{\"count\":1.0,\"rate\":1.0,\"streak\":1.0,\"total\":1.0},\"cost\":{\"reds\":1,\"reruns\":0,\"runner_minutes\":9.9},\"evidence\":[{\"repo\":\"acme/app\",\"workflow\":\"ci\",\"run_id\":\"1\",\"attempt\":1,\"job\":\"test\",\"job_id\":\"1000\",\"outcome\":\"fail\",\"finished_at\":\"2026-01-05T09:50:00Z\"}],\"evidence_total\":1}","key":"red\ntest","kind":"red","last_seen":1767606600,"longest_pause":0,"reds":[8315144113975171307],"resolved":false,"severity":"warning","title":"test is red"},"merged_into":"","muted_until":0,"opened_at":1767607800,"peak":"warning","reach":["repos=acme/app"],"reopened":false,"state":"open","state_since":1767607800,"told":["log"],"told_at":1767607800}');
CREATE TABLE receipts (sink TEXT NOT NULL, subject TEXT NOT NULL, receipt BYTEA NOT NULL, PRIMARY KEY (sink, subject));
CREATE TABLE records (
    repo TEXT NOT NULL, run_id TEXT NOT NULL, attempt BIGINT NOT NULL, job TEXT NOT NULL, job_id TEXT NOT NULL,
    happened_at BIGINT NOT NULL, roster BIGINT NOT NULL, body BYTEA NOT NULL,
    PRIMARY KEY (repo, run_id, attempt, job, job_id));
INSERT INTO "records" VALUES('acme/app','1',1,'test','1000',1767606600,-7984155581838965431,X'010263690470757368046D61696E000830303030303031630000096D61696E2D706F6F6C0B6D61696E2D706F6F6C2D3100000000000000F08DEECA06F08DEECA06F68DEECA06C892EECA06020200000000000000000000000100020572657365740000000000');
CREATE TABLE rosters (id BIGINT PRIMARY KEY, body BYTEA NOT NULL);
INSERT INTO "rosters" VALUES(-7984155581838965431,X'010145A00A5D05CE1B74');
CREATE TABLE state (scope TEXT NOT NULL, name BYTEA NOT NULL, value BYTEA NOT NULL, PRIMARY KEY (scope, name));
INSERT INTO "state" VALUES('source/github_api/5ecaea0ac0ab8876',X'61636D652F617070203137363733373438343820353234323838',X'7B226C69737465645F6174223A313736373630373830302C227061676573223A5B7B2265746167223A22572F5C22663332323535653337303665613661643361343863646233643536353030626331386436633932335C22222C2270617468223A222F7265706F732F61636D652F6170702F616374696F6E732F72756E733F7065725F706167653D31303026637265617465643D323032362D30312D3032543137253341323725334132385A2E2E323032362D30312D3038543139253341303525334133355A227D5D2C2272756E73223A7B2231223A22312031373637363036363030227D2C2273696E6365223A313736373532313430307D');
INSERT INTO "state" VALUES('flakecast',X'6C6564676572',X'7B226C6173745F7363616E223A313736373630373830302C2273696E6B73223A7B226C6F67223A7B226461696C79223A313736373630373830302C227765656B6C79223A313736373630373830307D7D2C22736F7572636573223A7B22736F757263652F6769746875625F6170692F35656361656130616330616238383736223A7B226661696C696E675F73696E6365223A302C226661696C75726573223A302C226E65776573745F7265636F7264223A313736373630363630302C227265706F73223A5B2261636D652F617070225D2C22776174636865645F73696E6365223A313736373630373830307D7D7D');
CREATE TABLE tests (id BIGINT PRIMARY KEY, body BYTEA NOT NULL);
INSERT INTO "tests" VALUES(8366507255201964101,X'0101610000');
CREATE INDEX records_by_time ON records (happened_at);
CREATE INDEX waiting_alerts ON alerts (sink, place) WHERE status = 'waiting';
COMMIT;
