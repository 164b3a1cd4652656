/** What a timed test prints: its results in each format, and its progress. */
@NullMarked
package io.jfabric.fabtests.report;

import org.jspecify.annotations.NullMarked;
