/** The completion queue, and the locks that it lends to its endpoints. */
package io.jfabric.provider.completion;
