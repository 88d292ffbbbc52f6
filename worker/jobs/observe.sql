select j.id, j.schedule, now(), j.next_at, r.scheduled_at, r.state = 'running', r.due_at, r.overdue_at < now(),
       r.attempt, r.failures, r.cursor
from freshet.jobs j left join freshet.job_runs r on r.job = j.name and r.finished_at is null
where j.name = $1
