select
    vessel_id,
    trim(name) as vessel_name,
    seats as capacity
from raw.vessels
