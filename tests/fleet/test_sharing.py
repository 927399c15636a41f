"""Two jobs of one spider, as real crawls."""

from itertools import pairwise

from tests.support.project import PATIENCE, eventually
from tests.support.web import redirect, reply, rss


def start_job(project, name, **settings):
    project.sql("INSERT INTO jobs (id, node, spider) VALUES (%s, 'a', 'feeds')", name)
    return project.start("crawl", "feeds", "-a", f"_job={name}", USER_AGENT=name, **settings)


def askers(*sites):
    return [call.headers["user-agent"] for site in sites for call in site.calls if call.path]


def stop(project, *jobs):
    for job in jobs:
        job.terminate()
    assert [job.wait() for job in jobs] == [0] * len(jobs)
    assert project.count("sources WHERE last_error IS NOT NULL OR lease_owner IS NOT NULL") == 0
    assert project.count("sites WHERE lease_owner IS NOT NULL") == 0


def test_a_site_is_lent_at_its_own_pace_to_a_job_that_is_redirected_there(project, web):
    shared, leading = web.site(), web.site()
    project.add(*(shared.url(f"/{n}", rss(1)) for n in range(300)))
    holder = start_job(project, "holder", DOWNLOAD_DELAY=1)
    eventually(lambda: shared.calls)
    # They fell due after the first job began, so only the second takes them.
    project.add(*(leading.url(f"/{n}", redirect(shared.url(f"/{n}"))) for n in range(2)))

    assert start_job(project, "guest", DOWNLOAD_DELAY=1).wait(PATIENCE) == 0
    eventually(lambda: askers(shared)[-1] == b"holder")

    stop(project, holder)
    assert askers(shared).count(b"guest") == 2
    # Where the site changes hands, with room for a request to have been slow to leave.
    changes = [
        later.began - earlier.began
        for earlier, later in pairwise(shared.calls)
        if earlier.headers["user-agent"] != later.headers["user-agent"]
    ]
    assert min(changes) > 0.5
    turn = [call.began for call in shared.calls if call.headers["user-agent"] == b"guest"]
    assert len(changes) == 2 or turn[1] - turn[0] > 2, "nobody else asks during its turn"


def test_a_full_job_gives_sites_to_an_idle_one_and_each_site_s_limit_holds(project, web):
    sites = [web.site() for _ in range(2)]
    slow = reply(rss(1), after=0.3)
    project.add(*(site.url(f"/{n}", slow) for n in range(400) for site in sites))
    # Room for eight sources: four of each site.
    settings = {
        "CONCURRENT_REQUESTS": 1,
        "DOWNLOAD_DELAY": 0.5,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }
    first = start_job(project, "first", **settings)
    eventually(lambda: project.count("workers WHERE load >= 0.75"))

    second = start_job(project, "second", **settings)
    eventually(lambda: b"second" in askers(*sites) or second.poll() is not None)

    stop(project, first, second)
    assert b"second" in askers(*sites)
    assert [site.most_at_once() for site in sites] == [1, 1]
