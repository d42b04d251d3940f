select station_id, measured_at, celsius, rain_mm
from raw.readings
where @incremental_filter
