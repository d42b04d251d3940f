-- Try another threshold with: rocky run --var frost=2
select s.name as station, d.day, d.low
from daily_weather as d
join stations as s on s.station_id = d.station_id
where d.low < @var(frost, 0)
