create type mood as enum ('calm', 'cross');
create type spot as (x int, y int);
create function twice(n int) returns int language sql return n * 2;
create table hives (hive_id int not null, site text not null, frames int not null);
create table harvests (hive_id int not null, site text not null, grams int not null, taken_on date not null);
create table queens (hive_id int not null, breed text not null);
create table keepers (
	id serial primary key, name varchar(40) not null, code char(3), mentor int, "Rank" smallint, wage numeric(9,2), rating real,
	joined timestamp(0) not null, seen timestamptz, shift interval, tags text[], scores int[], notes jsonb, raw json,
	active boolean, badge uuid, season daterange, temper mood, home spot, homes spot[], page xml);
insert into hives values (1, 'north', 10), (2, 'south', 8), (3, '', 0);
insert into harvests values (1, 'north', 900, '2024-06-01'), (1, 'north', 0, 'infinity'), (4, 'west', 5, '2024-07-01');
insert into queens values (1, 'carniolan'), (5, 'buckfast');
insert into keepers (name, joined) values ('', '2020-01-01');
insert into keepers values (7, 'Ada', 'ada', 1, 2, 10.5, 4, '2021-02-03', now(), '1 day', '{a,NULL}', '{}',
	'{"a": null, "list": [1, null]}', '{"a": 1}', true, gen_random_uuid(), 'empty', 'calm', (1, 2), '{"(1,2)"}', '<a>1</a>');
