select id as customer_id, lower(email) as email, upper(country) as country, joined_on
from raw.customers
