-- The server ends the session of a relay that is frozen or cut off. A backend that is stuck in
-- sending notifications does not notice that it has been idle. The result says whether it is ended
-- all the same, which it is not over a Unix socket.
SET idle_session_timeout = '5s';
SET tcp_user_timeout = '5s';
SELECT current_setting('tcp_user_timeout') <> '0'
