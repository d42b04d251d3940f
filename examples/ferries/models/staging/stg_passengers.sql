select
    passenger_id,
    full_name,
    nullif(lower(trim(email)), '') as email,
    islander as is_islander
from raw.passengers
