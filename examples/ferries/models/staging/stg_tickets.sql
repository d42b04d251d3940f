with revisions as (
    select
        ticket_id,
        sailing_id,
        passenger_id,
        seats,
        seat_price,
        status,
        row_number() over (partition by ticket_id order by revision desc) as recency
    from raw.ticket_revisions
)

select
    ticket_id,
    sailing_id,
    passenger_id,
    seats,
    cast(seats * seat_price as decimal(12, 2)) as fare
from revisions
where recency = 1 and status = 'paid'
