-- The same functions, for the other types that drivers bind. Each casts, and calls the plain one.
--
-- PostgreSQL cannot choose between overloads that differ only in arguments which a call leaves out.
-- So these lose to the plain ones by their first argument, and are chosen only where no plain one fits.
--
-- None takes text for an id, headers or a time. It would win each parameter that comes without a
-- type, and a driver that asks for that type, as asyncpg does, could no longer bind a UUID or a time.

CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload text, ${parts/any_key_head}
  SELECT postrider.enqueue${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload json, ${parts/any_key_head}
  SELECT postrider.enqueue${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload jsonb, ${parts/any_key_head}
  SELECT postrider.enqueue${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload bytea, ${parts/any_key_head}
  SELECT postrider.enqueue_bytes${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.enqueue_bytes(
    type ${parts/second_choice_text}, payload bytea, ${parts/any_key_head}
  SELECT postrider.enqueue_bytes${parts/cast_arguments}

-- For headers as json. These lose to those above by their payload. Only anycompatible takes an
-- argument without a type, and only one can be that, so a key that is text has an overload of its own.
CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload anycompatible, key text DEFAULT NULL,
    ${parts/json_headers_head}
  SELECT postrider.enqueue${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.enqueue(
    type ${parts/second_choice_text}, payload anycompatible, key anyelement,
    ${parts/json_headers_head}
  SELECT postrider.enqueue${parts/cast_arguments}

CREATE OR REPLACE FUNCTION postrider.inbox_claim(consumer ${parts/second_choice_text}, message_id numeric)
RETURNS boolean LANGUAGE sql AS $$ SELECT postrider.inbox_claim(consumer::text, message_id::text) $$;

CREATE OR REPLACE FUNCTION postrider.fail(
    consumer ${parts/second_choice_text}, id anycompatible, reason text, give_up boolean DEFAULT false)
RETURNS text LANGUAGE sql AS $$ SELECT postrider.fail(consumer::text, id::text, reason, give_up) $$;
