select
    station_id,
    cast(measured_at as date) as day,
    min(celsius) as low,
    max(celsius) as high,
    sum(rain_mm) as rain_mm
from readings
group by all
