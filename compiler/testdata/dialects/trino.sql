select i4 + i3 as added, i3 * 2 as doubled, f2 / 2 as halved, m1 * i3 as worth, m1 + m1 as twice, upper(s1) as loud, length(s1) as letters, s1 like 'n%' as northern, not b1 as dead from samples
-- added bigint | doubled integer | halved double | worth decimal(18,2) | twice decimal(9,2) | loud varchar | letters bigint | northern boolean | dead boolean;
select coalesce(i3, 0) as a, nullif(i4, 0) as b, case when b1 then i4 else i3 end as c, cast(f2 as decimal(6, 1)) as d, cast(t1 as date) as e, extract(year from d1) as f, abs(m1) as g, round(f2) as h from samples
-- a integer | b bigint | c bigint | d decimal(6,1) | e date | f bigint | g decimal(8,2) | h double;
select s1, count(*) as n, sum(i3) as a, sum(m1) as b, avg(f2) as c, max(t1) as d, rank() over (order by s1) as e from samples group by s1
-- s1 varchar | n bigint | a bigint | b decimal(38,2) | c double | d timestamp(6) | e bigint;
with both_kinds as (select i3 as n from samples union all select i4 from samples) select n, g.s1 from both_kinds left join samples as g on g.i4 = both_kinds.n
-- n bigint | s1 varchar;
with totals as (select s1, sum(m1) as spent, count(*) as trips from samples group by s1) select coalesce(totals.spent, 0) as spent, coalesce(totals.trips, 0) as trips, totals.spent - lag(totals.spent) over (order by s1) as change from totals
-- spent decimal(38,2) | trips bigint | change decimal(38,2);
select sum(case when b1 then i3 else 0 end) as a, sum(case when s1 = 'x' then 1 else 0 end) as b, cast(100.0 * sum(i3) / nullif(max(i3), 0) as decimal(5, 1)) as c from samples
-- a bigint | b bigint | c decimal(5,1);
select nullif(lower(trim(s1)), '') as a, s1 || ' to ' || s1 as b, lower(s1) = 'x' as c, case when b1 then 'cancelled' when i3 > 10 then 'late' else 'on time' end as d from samples
-- a varchar | b varchar | c boolean | d varchar(9);
select * from samples
-- i1 tinyint | i2 smallint | i3 integer | i4 bigint | f1 real | f2 double | m1 decimal(8,2) | m2 decimal(30,10) | m3 decimal(5,0) | s1 varchar | s2 varchar(10) | b1 boolean | d1 date | t1 timestamp(6) | t2 timestamp(0) | t3 timestamp(3) with time zone | a1 array(integer) | a2 array(varchar) | k1 map(varchar, double) | r1 row(x integer, y varchar) | rs array(row(x integer, y varchar));
select * from (select s1, i3 as k from samples) a join (select f2, i4 as k from samples) b using (k)
-- k bigint | s1 varchar | f2 double;
select * from (select s1, i3 as k from samples) a full join (select f2, i4 as k from samples) b using (k)
-- k bigint | s1 varchar | f2 double;
select s1, sum(i3) as total from samples group by 1 having sum(i4) > 1 order by total + 1 desc nulls last limit 5
-- s1 varchar | total bigint;
select s1, d1, sum(i3) as total, grouping(s1) as g from samples group by rollup (s1, d1)
-- s1 varchar | d1 date | total bigint | g integer;
select (select max(m1) from samples) as top, exists (select 1 from samples) as found, r1.x, samples.r1.y from samples where i3 in (select i4 from samples)
-- top decimal(8,2) | found boolean | x integer | y varchar;
select sum(i3) over w as running from samples window w as (partition by s1 order by d1 rows between 1 preceding and current row)
-- running bigint;
select i3 as only, i4 as "column", s1 as show, f2 as lambda, d1 as map, t1 as at from samples
-- only integer | column bigint | show varchar | lambda double | map date | at timestamp(6);
select x, n from samples cross join unnest(a1) with ordinality as u (x, n)
-- x integer | n bigint;
select u.* from samples, unnest(k1, a2, rs) as u (k, v, e, x, y)
-- k varchar | v double | e varchar | x integer | y varchar;
select u.x, y from samples left join unnest(rs) as u on true
-- x integer | y varchar;
select cast(row(i3, s1) as row(a bigint, b varchar)).a as a, cast(null as array<map<varchar, int>>) as b, cast(s1 as timestamp(6) with time zone) as c from samples
-- a bigint | b array(map(varchar, integer)) | c timestamp(6) with time zone;
select transform(a1, x -> x + i4) as a, map_filter(k1, (k, v) -> v > f2) as b, transform(a2, x -> 'it') as c, zip_with(a1, a2, (x, y) -> y) as d from samples
-- a array(bigint) | b map(varchar, double) | c array(varchar(2)) | d array(varchar);
select * from (values 1, 2.5) as v (n), (values (1, 'a'), (2, 'bcd')) as w (k, label), (values row(true, null)) as z (p, q)
-- n decimal(11,1) | k integer | label varchar(3) | p boolean | q unknown;
select json_value(s1, 'lax $.a' returning integer default 0 on empty) as a, json_query(s1, 'lax $' with array wrapper) as b, json_object('k': i3, key 'l' value s1 absent on null) as c, json_exists(s1, 'lax $.a') as d from samples
-- a integer | b varchar | c varchar | d boolean;
select listagg(distinct s1, ',' on overflow truncate '...' with count) within group (order by s1) as a, count(*) filter (where b1) as b, array_agg(i3 order by d1) as c from samples
-- a varchar | b bigint | c array(integer);
select lag(i3) ignore nulls over (order by d1) as a, normalize(s1, nfc) as b, U&'\0041' is null as c, x'0a' as d, i3!=-1 as e from samples tablesample bernoulli (50) offset 1 rows fetch first 2 rows only
-- a integer | b varchar | c boolean | d varbinary | e boolean;
select s1, count(*) as n from samples group by distinct cube (s1), rollup (s1)
-- s1 varchar | n bigint;
select l.twice from samples cross join lateral (select i3 * 2 as twice) as l
-- twice integer;
select a.i3 from samples a join samples b on a.i4 = b.i4 order by i3 + 1
-- i3 integer;
select "S1", R1.X from SAMPLES
-- S1 varchar | X integer;
select i3 semi, i4 anti, s1 qualify_, d1 final from samples
-- semi integer | anti bigint | qualify_ varchar | final date;
select 'a\' as a, trim(leading 'x' from s2) as b, interval -'1' day as c, current_user as d /* a /* b */ from samples
-- a varchar(2) | b varchar(10) | c interval day to second | d varchar;
