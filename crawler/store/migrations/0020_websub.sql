-- The WebSub subscription of each feed. A feed that names no hub has a row without one.
CREATE TABLE websub (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Null once the source is removed or names another hub. The row stays until it is unsubscribed.
    source_id     bigint UNIQUE REFERENCES sources ON DELETE SET NULL,
    hub           text,
    topic         text,

    -- What the hub has been asked. The first four are secrets.
    token         text UNIQUE,
    secret        text,
    callback      text,
    proxy         text,
    is_leaving    boolean NOT NULL DEFAULT false,
    asks          integer NOT NULL DEFAULT 0,
    next_ask_at   timestamptz DEFAULT now(),
    expires_at    timestamptz,
    error         text,

    -- What it has pushed, and what the schedule makes of that.
    pushed_at     timestamptz,
    is_waiting    boolean NOT NULL DEFAULT false,
    tries         integer,
    spent_until   timestamptz,
    doubt         integer NOT NULL DEFAULT 0,
    missed_at     timestamptz,
    usual_poll_at timestamptz
);
CREATE INDEX websub_to_ask ON websub (next_ask_at) WHERE next_ask_at IS NOT NULL;
CREATE INDEX websub_slowed ON websub (expires_at) WHERE usual_poll_at IS NOT NULL;
