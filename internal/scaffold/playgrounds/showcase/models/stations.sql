select id as station_id, name, altitude_m, keeper_phone
from raw.stations
