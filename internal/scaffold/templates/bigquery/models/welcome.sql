select
    1 as id,
    'Welcome to Rocky' as greeting
