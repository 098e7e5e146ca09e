-- The place on a list that a fan's place in line earns them, or null. These places lie between a
-- ballot's ranks and the newcomers', in the order of the line's scores, so lanes and draws carry over.
--
-- `receipt` is {number, score} from a queueId, which the caller has found to be this customer's and
-- this line's, and not spent as far as Redis knows. See common/tokens/score.h.
CREATE OR REPLACE FUNCTION place_from_line(list waiting_lists, line lines, p_buyer bigint, receipt jsonb)
RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT (1::bigint << 60) + score
    FROM jsonb_to_record(receipt) AS opened (number bigint, score bigint)
    WHERE statement_timestamp() < list.offers_from AND number > line.dead_up_to
      -- They were in a draw, or arrived before the sell-out. An arrival's order is the microseconds
      -- since the line was created, by Redis's clock, which may be a little ahead.
      AND (score >> 48 & 1 = 0
           OR score & ((1::bigint << 48) - 1)
              <= extract(epoch FROM list.opened_at + interval '5 seconds' - line.created_at) * 1000000)
      AND NOT EXISTS (SELECT FROM orders
                      WHERE customer_key = p_buyer AND turn_number >= number
                        AND status IN ('PAID', 'REFUNDED'))
$$;
