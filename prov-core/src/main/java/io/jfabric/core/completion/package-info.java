/** Where operations end: queues and counters, and the locks that queues lend to their endpoints. */
@NullMarked
package io.jfabric.core.completion;

import org.jspecify.annotations.NullMarked;
