/** The efa provider. Its fabric {@code efa} is in {@code card}, and its fabric {@code efa-soft} is TCP. */
package io.jfabric.efa;
