SELECT id FROM sessions WHERE live = 1 AND node = ''
EXCEPT
SELECT args ->> 'session' FROM river_job WHERE state = 'available';
