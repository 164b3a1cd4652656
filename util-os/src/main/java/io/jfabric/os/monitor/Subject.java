package io.jfabric.os.monitor;

import java.util.List;

/** Something that the {@link Monitor} shows. It also implements one MXBean interface. Any thread may call it. */
public interface Subject {
    /** Returns the {@code type} in its bean's name. */
    String type();

    /** Takes word that about a second has passed. */
    default void tick() {}

    /** Returns the classes of its periodic events. This is called only if the {@link Recorder} is on. */
    default List<Class<?>> periodicEvents() {
        return List.of();
    }

    /** Commits its events of one of those classes. */
    default void record(Class<?> event) {}
}
