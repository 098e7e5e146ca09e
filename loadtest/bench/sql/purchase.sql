-- For pgbench: one purchase by the two calls that booking-service makes.
\set buyer :round * :clients + :client_id + 1
\set round :round + 1
\set id random(100000000000000000, 999999999999999999)

SELECT * FROM hold(:event, 'fan-' || :buyer, false, NULL, true, rpad(:id, 32, '0')::uuid,
                   '0123456789abcdef0123456789abcdef', 1, ARRAY['A-' || :buyer], NULL, false, false,
                   'fan@example.com', NULL, NULL, NULL, NULL);

SELECT * FROM confirm(rpad(:id, 32, '0')::uuid::text, rpad(:id, 32, '0')::uuid, 'payment-' || :id,
                      4950, 'EUR', 'succeeded', '0123456789abcdef', 'notice');
