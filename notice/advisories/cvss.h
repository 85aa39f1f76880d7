/* CVSS 3 vectors, for records that give no severity in words. */
#pragma once

/* The base score of "CVSS:3.1/AV:N/...", from 0 to 10; negative for anything else. */
double uw_cvss_score(const char *vector);
