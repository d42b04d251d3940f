-- Sample source data. `rocky seed --script` runs this file, and `rocky compile`
-- learns the source's columns from it.
create schema if not exists raw;

create or replace table raw.orders (
    order_id integer not null,
    customer_id integer not null,
    ordered_on date not null,
    status varchar not null,
    quantity integer not null,
    unit_price decimal(8, 2) not null
);

insert into raw.orders values
    (1, 101, date '2026-01-05', 'Delivered', 2, 12.50),
    (2, 102, date '2026-01-06', 'Delivered', 1, 40.00),
    (3, 101, date '2026-01-09', 'Cancelled', 5, 3.20),
    (4, 103, date '2026-01-12', 'Shipped', 3, 7.75),
    (5, 102, date '2026-01-15', 'Placed', 4, 12.50);
