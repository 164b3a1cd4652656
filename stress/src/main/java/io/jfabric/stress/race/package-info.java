/** jcstress tests. Any outcome that a test does not list fails it. */
@NullMarked
package io.jfabric.stress.race;

import org.jspecify.annotations.NullMarked;
