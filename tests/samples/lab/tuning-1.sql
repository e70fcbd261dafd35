PRAGMA application_id = 1178825838;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE maps (number INTEGER PRIMARY KEY, level BLOB NOT NULL);
INSERT INTO "maps" VALUES(0,X'789CAB56CA4BCC4D55B25250CA492D4BCD51D251504ACBC9CF2F028918181A181B408021943635C000C6AE2698821400230B54F3D0CD27240F02206F24E597E6A51403FD116DA067A0A300268CC1A4A1919E412C5045726A4E4E7C716615C8FB862009A5CAF8D20220272D31A73815A420BFB8046C0248756E6251766A11845B0B00A7ED4637');
INSERT INTO "maps" VALUES(1,X'789CAB56CA4BCC4D55B25250CA492D4BCD51D251504ACBC9CF2F028918181A181B408021943635C000C6AE2698821400230B54F3D0CD27240F02206F24E597E6A51403FD116DA067A0A300268CC1A4A1919E412C5045726A4E4E7C716615C8FB862009A5CAF8D20220272D31A73815A420BFB8046C0248756E6251766A11845B0B00A7ED4637');
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL,
    winner INTEGER,
    bot_ticks INTEGER NOT NULL,
    digest TEXT NOT NULL,
    teams TEXT NOT NULL
);
INSERT INTO "matches" VALUES(0,1911550064835257674,1,439,'bf951bae60601553','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(1,1911550064835257674,1,439,'bf951bae60601553','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(2,468340841113859187,0,359,'fe8a25c968b743a2','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(3,468340841113859187,0,359,'fe8a25c968b743a2','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(4,7248417918352488699,1,439,'bf951bae60601553','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(5,5176256719467215519,1,439,'bf951bae60601553','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(6,1177198267268064778,0,359,'fe8a25c968b743a2','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(7,3523307307159192208,0,359,'fe8a25c968b743a2','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(8,2014119909888832827,0,418,'1192864726ff4701','[{"kills":0,"deaths":1,"fired":[1,12,0]},{"kills":1,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(9,6446987107444425463,1,432,'f7b3412b1a9ace0f','[{"kills":0,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":0,"fired":[1,11,0]}]');
INSERT INTO "matches" VALUES(10,6018169964550577172,0,354,'9b46c3138e1d38cd','[{"kills":0,"deaths":1,"fired":[2,5,0]},{"kills":1,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(11,4026639839747747775,1,350,'08211a0fa718ff09','[{"kills":1,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":1,"fired":[2,4,0]}]');
INSERT INTO "matches" VALUES(12,6722774300286307640,0,418,'1192864726ff4701','[{"kills":0,"deaths":1,"fired":[1,12,1]},{"kills":1,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(13,8857392267401280036,1,432,'f7b3412b1a9ace0f','[{"kills":0,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":0,"fired":[1,11,1]}]');
INSERT INTO "matches" VALUES(14,6152826904750241012,0,354,'9b46c3138e1d38cd','[{"kills":0,"deaths":1,"fired":[2,5,2]},{"kills":1,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(15,8585151714228764328,1,350,'08211a0fa718ff09','[{"kills":1,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":1,"fired":[2,4,2]}]');
INSERT INTO "matches" VALUES(16,513657721743457160,1,295,'dba8dc3e9f48030f','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(17,513657721743457160,1,295,'dba8dc3e9f48030f','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(18,8685346991833228937,0,430,'56330003ccdf8f2d','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(19,8685346991833228937,0,430,'56330003ccdf8f2d','[{"kills":2,"deaths":1,"fired":[0,0,2]},{"kills":1,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(20,3626587718940300907,0,320,'02d750bda9459e30','[{"kills":2,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(21,3626587718940300907,0,320,'02d750bda9459e30','[{"kills":2,"deaths":0,"fired":[0,0,2]},{"kills":0,"deaths":2,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(22,1941883117219333193,1,308,'e63e7719b7d4ddc8','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
INSERT INTO "matches" VALUES(23,1941883117219333193,1,308,'e63e7719b7d4ddc8','[{"kills":0,"deaths":2,"fired":[0,0,2]},{"kills":2,"deaths":0,"fired":[0,0,2]}]');
CREATE TABLE run (plan TEXT NOT NULL, fieldcraft TEXT NOT NULL, started TEXT NOT NULL);
INSERT INTO "run" VALUES('{"game":"ctf","python_game":null,"rules_version":1,"entrants":[{"name":"mine","recipe":{"file":"<mine>","text":"PARAM near = 2 IN 0..30\nIF thisBot is carryingFlag THEN Move myBase\nIF distance(flagPoint) < near THEN Move flagPoint\nELSE Attack flagPoint\n","used":[],"overrides":[]},"python":null,"lines":[["<mine>",2,"IF thisBot is carryingFlag THEN Move myBase"],["<mine>",3,"IF distance(flagPoint) < near THEN Move flagPoint"],["<mine>",4,"ELSE Attack flagPoint"]],"conditions_per_rule":1.0},{"name":"mine","recipe":{"file":"<mine>","text":"PARAM near = 2 IN 0..30\nIF thisBot is carryingFlag THEN Move myBase\nIF distance(flagPoint) < near THEN Move flagPoint\nELSE Attack flagPoint\n","used":[],"overrides":[]},"python":null,"lines":[["<mine>",2,"IF thisBot is carryingFlag THEN Move myBase"],["<mine>",3,"IF distance(flagPoint) < near THEN Move flagPoint"],["<mine>",4,"ELSE Attack flagPoint"]],"conditions_per_rule":1.0}],"case":{"name":"","lineups":[[0,1]],"settings":{"team_size":2,"duration":30.0,"bases":null,"flag":null,"flag_known":true,"triggers":"all","flocking":"boids","placebo":false,"bot_size":null,"speed":3.5,"backward_speed":0.75,"carrier_speed":0.75,"sneak_speed":0.7,"turn_rate":360.0,"sight":26.0,"field_of_view":140.0,"sneak_visibility":0.5,"hearing":30.0,"weapon_range":20.0,"reload":0.8,"damage":0.2,"accuracy":0.8,"range_penalty":0.75,"moving_penalty":0.5,"dodging_penalty":0.25,"weak_below":0.5,"narrow_below":5.5,"open_above":11.0,"tight_below":13.0,"loose_above":24.0},"params":{},"python_overlay":null},"tuning_maps":["level"],"test_maps":["level"],"rules":null,"blind":false,"budget":200,"pairs":2,"seed":0}','0.1.0','2026-12-26T08:55:13+00:00');
COMMIT;
