select i4 + i3 as added, i3 * 2 as doubled, f2 / 2 as halved, m1 * i3 as worth, m1 + m1 as twice, upper(s1) as loud, length(s1) as letters, s1 like 'n%' as northern, not b1 as dead from samples
-- added Int64 | doubled Int64 | halved Float64 | worth Decimal(8, 2) | twice Decimal(9, 2) | loud String | letters UInt64 | northern UInt8 | dead Bool;
select coalesce(i3, 0) as a, nullif(i4, 0) as b, case when b1 then i4 else i3 end as c, cast(f2 as decimal(6, 1)) as d, cast(t1 as date) as e, extract(year from d1) as f, abs(m1) as g, round(f2) as h from samples
-- a Int32 | b Int64 | c Int64 | d Decimal(6, 1) | e Date | f UInt16 | g Decimal(8, 2) | h Float64;
select s1, count(*) as n, sum(i3) as a, sum(m1) as b, avg(f2) as c, max(t1) as d, rank() over (order by s1) as e from samples group by s1
-- s1 String | n UInt64 | a Int64 | b Decimal(38, 2) | c Float64 | d DateTime | e UInt64;
with both_kinds as (select i3 as n from samples union all select i4 from samples) select n, g.s1 from both_kinds left join samples as g on g.i4 = both_kinds.n
-- n Int64 | s1 String;
with totals as (select s1, sum(m1) as spent, count(*) as trips from samples group by s1) select coalesce(totals.spent, 0) as spent, coalesce(totals.trips, 0) as trips, totals.spent - lag(totals.spent) over (order by s1) as change from totals
-- spent Decimal(38, 2) | trips UInt64 | change Decimal(38, 2);
select sum(case when b1 then i3 else 0 end) as a, sum(case when s1 = 'x' then 1 else 0 end) as b, cast(100.0 * sum(i3) / nullif(max(i3), 0) as decimal(5, 1)) as c from samples
-- a Int64 | b UInt64 | c Decimal(5, 1);
select nullif(lower(trim(s1)), '') as a, s1 || ' to ' || s1 as b, lower(s1) = 'x' as c, case when b1 then 'cancelled' when i3 > 10 then 'late' else 'on time' end as d from samples
-- a String | b String | c UInt8 | d String;
select * from samples
-- i1 UInt8 | i2 Int16 | i3 Int32 | i4 Int64 | i5 UInt64 | f1 Float32 | f2 Float64 | m1 Decimal(8, 2) | m2 Decimal(30, 10) | m3 Decimal(12, 0) | s1 String | s2 String | l1 LowCardinality(String) | b1 Bool | d1 Date | d2 Date32 | t1 DateTime | t2 DateTime64(6, 'UTC') | t3 DateTime64(3) | t4 DateTime('Asia/Tokyo') | a1 Array(Int32) | a2 Array(String) | a3 Array(Nullable(Int64)) | k1 Map(String, Float64) | r1 Tuple(x Int32, y String) | rs Array(Tuple(x Int32, y String));
select * from (select s1, i3 as k from samples) a join (select f2, i4 as k from samples) b using (k)
-- k Int64 | s1 String | f2 Float64;
select * from (select s1, i3 as k from samples) a full join (select f2, i4 as k from samples) b using (k)
-- k Int64 | s1 String | f2 Float64;
select s1, sum(i3) as total from samples group by 1 having sum(i4) > 1 order by total + 1 desc nulls last limit 5
-- s1 String | total Int64;
select s1, d1, sum(i3) as total, grouping(s1) as g from samples group by rollup (s1, d1)
-- s1 String | d1 Date | total Int64 | g UInt64;
select (select max(m1) from samples) as top, exists (select 1 from samples) as found, r1.x, samples.r1.y from samples where i3 in (select i4 from samples)
-- top Decimal(8, 2) | found UInt8 | _ Int32 | _ String;
select sum(i3) over w as running from samples window w as (partition by s1 order by d1 rows between 1 preceding and current row)
-- running Int64;
select i3 as only, i4 as "column", s1 as show, f2 as lambda, d1 as map, t1 as at from samples
-- only Int32 | column Int64 | show String | lambda Float64 | map Date | at DateTime;
select x, y, i3 from samples array join a1 as x, a2 as y where x > 1
-- x Int32 | y String | i3 Int32;
select * from (select a1, a2, s1 from samples) left array join a1
-- a1 Int32 | a2 Array(String) | s1 String;
select rs.x, a3 from samples array join rs, a3 as a3
-- _ Int32 | a3 Int64;
select s1, count() as n from samples group by s1 with totals order by n desc limit 1, 2 by s1 limit 10 settings max_threads = 1, join_use_nulls = 0
-- s1 String | n UInt64;
with 2 as factor, i4 * factor as scaled, (select max(d1) from samples) as latest select scaled, latest, factor from samples where scaled > 1
-- scaled Int64 | latest Date | factor UInt8;
with 7 as days, recent as (select d1 + days as due from samples) select due from recent
-- due Date;
select twice + 1 as next, i4 * 2 as twice, (i3 + 1 as inner_) * 2 as outer_, inner_ from samples
-- next Int64 | twice Int64 | outer_ Int64 | inner_ Int64;
select toDate(t1) as t1, t1 + 1 as later, count() as n from samples where t1 > '2020-01-01' group by t1
-- t1 Date | later Date | n UInt64;
select i4 as Id, s1 as id, Id + 1 as next from samples
-- Id Int64 | id String | next Int64;
select quantile(0.9)(f1) as a, quantileExactIf(0.5)(i4, b1) as b, argMax(s1, t1) as c, sumIf(m1, i3 > 1) as d, any(l1) as e from samples
-- a Float64 | b Int64 | c String | d Decimal(38, 2) | e String;
select a.i4, b.s1, f1 from samples as a global any left join samples as b on a.i4 = b.i4
-- i4 Int64 | _ String | f1 Float32;
select a.i4 + 1 as k, b.s1 from samples as a left semi join samples as b on k = b.i4
-- k Int64 | _ String;
select a.i4, b.t1 from samples a asof left join samples b using i4, t1
-- i4 Int64 | _ DateTime;
select 'it\'s' as a, `s1` as "b c", r1.2 as d, b1 ? i4 : 0 as e, i4 mod 2 as f, 0x1F as g, cast(s1, 'Date') as h, s1::Enum8('a' = 1) as i, t1 + interval i1 day as j from samples # a comment
// another
where i4 global not in (1, 2)
-- a String | _ String | d String | e Int64 | f Int16 | g ?UInt8 | h Date | i ?Enum8('a' = 1) | j DateTime;
with known as (select i4 from samples) select s1 from samples where i4 in known and i4 not in (known)
-- s1 String;
select i4 from samples order by s1 limit 1 union all select i2 from samples order by d1 limit 2
-- i4 Int64;
select d1, i4 as n from samples order by d1 with fill step 1 interpolate (n as n + 1)
-- d1 Date | n Int64;
select number, dateDiff(day, toDate(number), today()) as age from numbers(10)
-- number UInt64 | age ?Int64;
select * except (i4) replace (i3 + 1 as i3) from (select i3, i4, l1 from samples)
-- i3 Int64 | l1 LowCardinality(String);
select arrayFilter(x -> x > i4, a1) as a, arrayExists((x, y) -> x > length(y), a1, a2) as b, arrayMap(toString, a1) as c from samples
-- a Array(Int32) | b UInt8 | c ?Array(String);
select distinct on (s1) s1, row_number() over (order by i4) as n from samples qualify n = 1
-- s1 String | n UInt64;
