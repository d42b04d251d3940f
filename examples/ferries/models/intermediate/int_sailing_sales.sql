select
    t.sailing_id,
    sum(t.seats) as seats_sold,
    sum(case when p.is_islander then t.seats else 0 end) as islander_seats,
    sum(t.fare) as revenue
from stg_tickets as t
join stg_passengers as p on p.passenger_id = t.passenger_id
group by t.sailing_id
