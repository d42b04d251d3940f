select
    route_id,
    origin || ' to ' || destination as route_name
from raw.routes
