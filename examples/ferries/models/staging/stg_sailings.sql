select
    sailing_id,
    route_id,
    vessel_id,
    sails_on,
    lower(status) = 'cancelled' as is_cancelled,
    delay_minutes
from raw.sailings
