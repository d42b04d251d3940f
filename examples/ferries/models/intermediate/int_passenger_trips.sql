select
    t.passenger_id,
    s.route_id,
    s.sails_on,
    t.fare,
    row_number() over (
        partition by t.passenger_id
        order by s.sails_on, t.ticket_id
    ) as trip_number
from stg_tickets as t
join stg_sailings as s on s.sailing_id = t.sailing_id
where not s.is_cancelled
