-- A run in format 1, dumped as SQL. Never change it: a new format gets a new sample.
PRAGMA application_id = 1178825326;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE maps (number INTEGER PRIMARY KEY, level BLOB NOT NULL);
INSERT INTO "maps" VALUES(0,X'789CAB56CA4BCC4D55B25250AA4C2C4A51D251504ACBC9CF2F020918181A181B408021943635C000C6162698821400231354F3D0CD27240F02206F24E597E6A51403FD116DA067A0A300268C4C40A421901D0B54919C9A93135F9C5905F2BD214842A932BEB400C8494BCC294E0529C82F2E019B00529D9B58949D5A04E1D602000CBE45A1');
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    case_number INTEGER NOT NULL,
    map INTEGER NOT NULL,
    pair INTEGER NOT NULL,
    lineup INTEGER NOT NULL,
    bots TEXT NOT NULL,
    seed INTEGER NOT NULL,
    winner INTEGER,
    ending TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    game_seconds REAL NOT NULL,
    bot_ticks INTEGER NOT NULL,
    sim_seconds REAL NOT NULL,
    digest TEXT NOT NULL,
    teams TEXT NOT NULL,
    details TEXT NOT NULL
);
INSERT INTO "matches" VALUES(0,0,0,0,0,'[0,1]',5449070697332724476,0,'capture',147,14.7,563,5.17638000000000169167e-04,'ac9773bba29130b0','[{"kills":1,"deaths":1,"alive":1,"shots":17,"hits":6,"morris_score":7},{"kills":1,"deaths":1,"alive":1,"shots":16,"hits":5,"morris_score":2}]','{"fired":[[1,2,0],[0,0,2]],"deaths_at":[[0,13.999929538961936,4.64318325987732],[1,22.390083120609507,6.993282907417687]]}');
INSERT INTO "matches" VALUES(1,0,0,0,0,'[1,0]',5449070697332724476,1,'capture',149,14.9,555,5.07508999999999304425e-04,'150bb8717130e3ca','[{"kills":1,"deaths":0,"alive":2,"shots":22,"hits":6,"morris_score":3},{"kills":0,"deaths":1,"alive":1,"shots":15,"hits":3,"morris_score":6}]','{"fired":[[0,0,2],[1,2,0]],"deaths_at":[[1,11.641683995873443,3.780226482765949]]}');
INSERT INTO "matches" VALUES(2,0,0,1,0,'[0,1]',3844790667281399680,0,'capture',137,13.7,477,3.52942999999999659777e-04,'823d8693f549d6e3','[{"kills":0,"deaths":1,"alive":1,"shots":5,"hits":1,"morris_score":6},{"kills":1,"deaths":0,"alive":2,"shots":18,"hits":5,"morris_score":3}]','{"fired":[[2,2,0],[0,0,2]],"deaths_at":[[0,11.667146744213102,4.251922810862826]]}');
INSERT INTO "matches" VALUES(3,0,0,1,0,'[1,0]',3844790667281399680,1,'capture',149,14.9,547,4.96098999999999845655e-04,'0a1de33912e04055','[{"kills":1,"deaths":1,"alive":1,"shots":20,"hits":7,"morris_score":2},{"kills":1,"deaths":1,"alive":1,"shots":17,"hits":5,"morris_score":7}]','{"fired":[[0,0,2],[1,2,0]],"deaths_at":[[0,1.9797895458746702,2.1324824883658464],[1,10.549601156264734,5.166500916988439]]}');
INSERT INTO "matches" VALUES(4,1,0,0,0,'[0,1]',5449070697332724476,0,'capture',75,7.5,289,4.43971999999999943076e-04,'a948249925b2664c','[{"kills":0,"deaths":1,"alive":1,"shots":8,"hits":1,"morris_score":6},{"kills":1,"deaths":0,"alive":2,"shots":13,"hits":5,"morris_score":3}]','{"fired":[[1,2,0],[0,0,2]],"deaths_at":[[0,13.392713875902896,4.477342570183892]]}');
INSERT INTO "matches" VALUES(5,1,0,0,0,'[1,0]',5449070697332724476,1,'capture',76,7.6,294,2.94100999999999737632e-04,'62cb9e7e6d546802','[{"kills":1,"deaths":0,"alive":2,"shots":14,"hits":5,"morris_score":3},{"kills":0,"deaths":1,"alive":1,"shots":10,"hits":3,"morris_score":6}]','{"fired":[[0,0,2],[1,2,0]],"deaths_at":[[1,11.62819316794644,3.834587705657399]]}');
INSERT INTO "matches" VALUES(6,1,0,1,0,'[0,1]',3844790667281399680,0,'capture',76,7.6,304,0.000414384000000002,'a0a042456793c72c','[{"kills":0,"deaths":0,"alive":2,"shots":8,"hits":2,"morris_score":7},{"kills":0,"deaths":0,"alive":2,"shots":16,"hits":7,"morris_score":2}]','{"fired":[[1,2,0],[0,0,2]]}');
INSERT INTO "matches" VALUES(7,1,0,1,0,'[1,0]',3844790667281399680,1,'capture',76,7.6,304,2.62429999999999261084e-04,'5ef8507ea4814da7','[{"kills":0,"deaths":0,"alive":2,"shots":8,"hits":3,"morris_score":2},{"kills":0,"deaths":0,"alive":2,"shots":11,"hits":3,"morris_score":7}]','{"fired":[[0,0,2],[1,2,0]]}');
CREATE TABLE run (plan TEXT NOT NULL, fieldcraft TEXT NOT NULL, started TEXT NOT NULL);
INSERT INTO "run" VALUES('{"kind":"study","title":"sample","about":"","game":"ctf","rules_version":1,"entrants":[{"name":"moody","recipe":{"file":"moody.bot","text":"USE \"mood.bot\"\nIF thisBot is carryingFlag THEN Move myBase\nIF keen > 0 THEN Attack flagPoint\nELSE Camp myBase\n","used":[["mood.bot","PARAM keen = 1\n"]],"overrides":[]},"python":null,"lines":[["moody.bot",2,"IF thisBot is carryingFlag THEN Move myBase"],["moody.bot",3,"IF keen > 0 THEN Attack flagPoint"],["moody.bot",4,"ELSE Camp myBase"]],"conditions_per_rule":1.0},{"name":"idle","recipe":{"file":"moody.bot","text":"USE \"mood.bot\"\nIF thisBot is carryingFlag THEN Move myBase\nIF keen > 0 THEN Attack flagPoint\nELSE Camp myBase\n","used":[["mood.bot","PARAM keen = 1\n"]],"overrides":[]},"python":null,"lines":[["moody.bot",2,"IF thisBot is carryingFlag THEN Move myBase"],["moody.bot",3,"IF keen > 0 THEN Attack flagPoint"],["moody.bot",4,"ELSE Camp myBase"]],"conditions_per_rule":1.0}],"withdrawals":[{"name":"broken","reason":"broken.bot:1:3: error: The line ends too soon: expected a name, a number or NOT.\n    IF\n      ^"}],"cases":[{"name":"speed=2","lineups":[[0,1]],"settings":{"team_size":2,"duration":null,"bases":null,"flag":null,"flag_known":true,"triggers":"all","flocking":"boids","bot_size":null,"speed":2.0,"backward_speed":0.75,"carrier_speed":0.75,"sneak_speed":0.7,"turn_rate":360.0,"sight":26.0,"field_of_view":140.0,"sneak_visibility":0.5,"hearing":30.0,"weapon_range":20.0,"reload":0.8,"damage":0.2,"accuracy":0.8,"range_penalty":0.75,"moving_penalty":0.5,"dodging_penalty":0.25,"weak_below":0.5,"narrow_below":5.5,"open_above":11.0,"tight_below":13.0,"loose_above":24.0},"params":{"1":{"keen":0.0}}},{"name":"speed=4","lineups":[[0,1]],"settings":{"team_size":2,"duration":null,"bases":null,"flag":null,"flag_known":true,"triggers":"all","flocking":"boids","bot_size":null,"speed":4.0,"backward_speed":0.75,"carrier_speed":0.75,"sneak_speed":0.7,"turn_rate":360.0,"sight":26.0,"field_of_view":140.0,"sneak_visibility":0.5,"hearing":30.0,"weapon_range":20.0,"reload":0.8,"damage":0.2,"accuracy":0.8,"range_penalty":0.75,"moving_penalty":0.5,"dodging_penalty":0.25,"weak_below":0.5,"narrow_below":5.5,"open_above":11.0,"tight_below":13.0,"loose_above":24.0},"params":{"1":{"keen":0.0}}}],"maps":["yard"],"generated":false,"pairs":2,"seed":0,"stop_early":false,"forfeit":true,"challenger":null,"groups":{"busy":[0],"others":[1]},"hide_source":false}','0.1.0','2026-12-25T12:36:46+00:00');
COMMIT;
