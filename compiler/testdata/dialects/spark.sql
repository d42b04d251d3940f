select i4 + i3 as added, i3 * 2 as doubled, f2 / 2 as halved, m1 * i3 as worth, m1 + m1 as twice, upper(s1) as loud, length(s1) as letters, s1 like 'n%' as northern, not b1 as dead from samples
-- added bigint | doubled int | halved double | worth decimal(19,2) | twice decimal(9,2) | loud string | letters int | northern boolean | dead boolean;
select coalesce(i3, 0) as a, nullif(i4, 0) as b, case when b1 then i4 else i3 end as c, cast(f2 as decimal(6, 1)) as d, cast(t1 as date) as e, extract(year from d1) as f, abs(m1) as g, round(f2) as h from samples
-- a int | b bigint | c bigint | d decimal(6,1) | e date | f int | g decimal(8,2) | h double;
select s1, count(*) as n, sum(i3) as a, sum(m1) as b, avg(f2) as c, max(t1) as d, rank() over (order by s1) as e from samples group by s1
-- s1 string | n bigint | a bigint | b decimal(18,2) | c double | d timestamp | e int;
with both_kinds as (select i3 as n from samples union all select i4 from samples) select n, g.s1 from both_kinds left join samples as g on g.i4 = both_kinds.n
-- n bigint | s1 string;
with totals as (select s1, sum(m1) as spent, count(*) as trips from samples group by s1) select coalesce(totals.spent, 0) as spent, coalesce(totals.trips, 0) as trips, totals.spent - lag(totals.spent) over (order by s1) as change from totals
-- spent decimal(18,2) | trips bigint | change decimal(19,2);
select sum(case when b1 then i3 else 0 end) as a, sum(case when s1 = 'x' then 1 else 0 end) as b, cast(100.0 * sum(i3) / nullif(max(i3), 0) as decimal(5, 1)) as c from samples
-- a bigint | b bigint | c decimal(5,1);
select nullif(lower(trim(s1)), '') as a, s1 || ' to ' || s1 as b, lower(s1) = 'x' as c, case when b1 then 'cancelled' when i3 > 10 then 'late' else 'on time' end as d from samples
-- a string | b string | c boolean | d string;
select * from samples
-- i1 tinyint | i2 smallint | i3 int | i4 bigint | f1 float | f2 double | m1 decimal(8,2) | m2 decimal(30,10) | m3 decimal(5,0) | s1 string | b1 boolean | d1 date | t1 timestamp | t2 timestamp_ntz | a1 array<int> | a2 array<string> | k1 map<string,double> | r1 struct<x:int,y:string> | rs array<struct<x:int,y:string>>;
select * from (select s1, i3 as k from samples) a join (select f2, i4 as k from samples) b using (k)
-- k int | s1 string | f2 double;
select * from (select s1, i3 as k from samples) a full join (select f2, i4 as k from samples) b using (k)
-- k bigint | s1 string | f2 double;
select s1, sum(i3) as total from samples group by 1 having sum(i4) > 1 order by total + 1 desc nulls last limit 5
-- s1 string | total bigint;
select s1, d1, sum(i3) as total, grouping(s1) as g from samples group by rollup (s1, d1)
-- s1 string | d1 date | total bigint | g tinyint;
select (select max(m1) from samples) as top, exists (select 1 from samples) as found, r1.x, samples.r1.y from samples where i3 in (select i4 from samples)
-- top decimal(8,2) | found boolean | x int | y string;
select sum(i3) over w as running from samples window w as (partition by s1 order by d1 rows between 1 preceding and current row)
-- running bigint;
select i3 as only, i4 as `column`, s1 as show, f2 as lambda, d1 as map, t1 as at from samples
-- only int | column bigint | show string | lambda double | map date | at timestamp;
select x, p, y, k, v from samples lateral view explode(a1) e as x lateral view outer posexplode(a2) f as p, y lateral view explode(k1) g as k, v where i3 > 1
-- x int | p int | y string | k string | v double;
select e.*, j.* from samples lateral view inline(rs) e lateral view json_tuple(s1, 'a', 'b') j as a, b
-- x int | y string | a string | b string;
select i3, explode(a1) from samples
-- i3 int | col int;
select explode(k1) as (k, v), i3 from samples
-- k string | v double | i3 int;
select posexplode(a2), s1 from samples
-- pos int | col string | s1 string;
select e.col, id from samples, lateral explode(a1) as e, range(3)
-- col int | id bigint;
select "it's" as a, 'it\'s' as b, r'\' as c, 'a' "b" as d, `s1` as `e f`, 1L + 2S as g, !b1 as h, i3 <=> i4 as i, s1 rlike 'a' as j, s1 not regexp 'b' as k, i3 div 2 as l from samples
-- a string | b string | c string | d string | _ string | g bigint | h boolean | i boolean | j boolean | k boolean | l bigint;
select cast(null as array<struct<a: int, b map<string, array<long>>>>) as a, s1::int as b, cast(i3 as string), struct(i3 as p, s1) as c, array(i3, i4)[0] as d, k1.key as e from samples
-- a array<struct<a:int,b:map<string,array<bigint>>>> | b int | i3 string | c struct<p:int,s1:string> | d bigint | e double;
select exists(a1, x -> x > i3) as a, transform(a1, (x, n) -> n + f2) as b, s1 like any ('a%', 'b%') as c, d1 + interval 1 year 2 months as d, interval -1 day as e from samples
-- a boolean | b array<double> | c boolean | d ?date | e interval day;
select i3 + 1 as next, next * 2 as twice from samples distribute by i3 sort by twice desc
-- next int | twice int;
select /*+ broadcast(b) */ a.i3 from samples a left semi join samples b on a.i4 = b.i4 left anti join samples c on a.s1 = c.s1 join (select 1 as one) d cluster by a.i3
-- i3 int;
select s1, d1, count(*) as n from samples group by s1, d1 with rollup
-- s1 string | d1 date | n bigint;
select s1, count(*) as n from samples group by s1 grouping sets ((s1), ())
-- s1 string | n bigint;
select s1, any(b1) as a, first(i3) ignore nulls as b from samples group by all
-- s1 string | a boolean | b int;
select * from values (1, 'a'), (2.5, 'b') as v (n, label), (values 1, 2)
-- n decimal(11,1) | label string | col1 int;
select i3 from samples minus select i4 from samples
-- i3 bigint;
select * except (i4) from (select i3, i4, s1 from samples tablesample (10 percent) t)
-- i3 int | s1 string;
select timestampadd(microsecond, i3, t1) as a, datediff(dayofyear, d1, t1) as b, position('a', s1, 2) as c from samples
-- a timestamp | b bigint | c int;
select * from (select s1, i3, m1 from samples) pivot (sum(m1) for i3 in (1 as one, 2 as two))
-- s1 string | one decimal(18,2) | two decimal(18,2);
select * from (select s1, i3, i4 from samples) unpivot (v for n in (i3, i4))
-- s1 string | n string | v bigint;
select i3 from (select i3, i3 from samples) t
-- i3 int;
