-- Invites a friend to accept, while the offer is open. It has no words of the buyer's, since anyone
-- who has a ticket can have it sent to any address.
CREATE OR REPLACE FUNCTION mail_of_transfer_offer(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_set(mail_to_holder(mail), '{links,0,label}', '"viewOffer"') #- '{order,reference}'
           || jsonb_build_object('occasion', 'transferOffer',
                                 'values', jsonb_build_object('count', cardinality(ticket_ids)))
    FROM transfers t
    WHERE id = mail.transfer_id AND transfer_status(t) = 'offered'
$$;
