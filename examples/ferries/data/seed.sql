-- The booking system's tables, with two months of made-up data.
-- Running this again resets them.
create schema if not exists raw;

create or replace table raw.routes (
    route_id integer not null,
    origin varchar not null,
    destination varchar not null
);
insert into raw.routes values
    (1, 'Port Ansel', 'Gull Island'),
    (2, 'Port Ansel', 'Skerry Point'),
    (3, 'Gull Island', 'Skerry Point');

create or replace table raw.vessels (
    vessel_id integer not null,
    name varchar not null,
    seats integer not null
);
insert into raw.vessels values
    (1, 'Kittiwake ', 20),
    (2, 'Puffin', 8);

create or replace table raw.sailings (
    sailing_id integer not null,
    route_id integer not null,
    vessel_id integer not null,
    sails_on date not null,
    status varchar not null,
    delay_minutes integer -- NULL if it never sailed
);
insert into raw.sailings values
    (101, 1, 1, date '2026-05-02', 'Sailed', 0),
    (102, 2, 2, date '2026-05-09', 'Sailed', 25),
    (103, 1, 1, date '2026-05-16', 'sailed', 12),
    (104, 3, 2, date '2026-05-23', 'CANCELLED', null),
    (105, 1, 1, date '2026-06-06', 'Sailed', 4),
    (106, 2, 2, date '2026-06-13', 'Sailed', 0),
    (107, 3, 2, date '2026-06-20', 'Sailed', 7),
    (108, 1, 2, date '2026-06-27', 'Sailed', 40);

create or replace table raw.passengers (
    passenger_id integer not null,
    full_name varchar not null,
    email varchar,
    islander boolean not null
);
insert into raw.passengers values
    (1, 'Passenger One', 'One@example.com', true),
    (2, 'Passenger Two', ' two@example.com', false),
    (3, 'Passenger Three', null, true),
    (4, 'Passenger Four', 'four@example.com', false),
    (5, 'Passenger Five', '', false);

-- Each change to a ticket adds a row with a higher revision.
create or replace table raw.ticket_revisions (
    ticket_id integer not null,
    revision integer not null,
    sailing_id integer not null,
    passenger_id integer not null,
    seats integer not null,
    seat_price decimal(8, 2) not null,
    status varchar not null
);
insert into raw.ticket_revisions values
    (1, 1, 101, 1, 2, 9.00, 'paid'),
    (2, 1, 101, 2, 4, 14.50, 'paid'),
    (2, 2, 101, 2, 5, 14.50, 'paid'),     -- one more seat
    (3, 1, 102, 3, 1, 12.00, 'paid'),
    (4, 1, 102, 4, 6, 21.00, 'paid'),
    (5, 1, 103, 1, 1, 9.00, 'paid'),
    (6, 1, 103, 5, 2, 14.50, 'paid'),
    (6, 2, 103, 5, 2, 14.50, 'refunded'),
    (7, 1, 104, 3, 2, 6.00, 'paid'),
    (7, 2, 106, 3, 2, 12.00, 'paid'),     -- moved off the cancelled sailing
    (8, 1, 105, 2, 8, 14.50, 'paid'),
    (9, 1, 105, 1, 3, 9.00, 'paid'),
    (10, 1, 106, 4, 2, 21.00, 'paid'),
    (11, 1, 108, 2, 6, 14.50, 'paid'),
    (12, 1, 108, 1, 2, 9.00, 'paid');
