package io.jfabric.os.monitor;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;

/** The hooks by which the flight recorder asks the subjects for their periodic events: one for each class of event. */
final class PeriodicEvents {
    private final Set<Subject> subjects;
    private final Map<Class<?>, Runnable> hooks = new HashMap<>();

    PeriodicEvents(Set<Subject> subjects) {
        this.subjects = subjects;
    }

    void addHooks() {
        for (Subject subject : subjects) {
            subject.periodicEvents().forEach(event -> hooks.computeIfAbsent(event, this::addHook));
        }
    }

    /**
     * Adding a hook initialises the event's class under the recorder's lock, and that class's initialiser takes the same lock.
     * With a thread that records its first such event, that would be a deadlock, so the class is initialised first.
     */
    private Runnable addHook(Class<?> event) {
        try {
            var _ = Class.forName(event.getName(), true, event.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        Runnable hook = () -> subjects.stream()
                .filter(subject -> subject.periodicEvents().contains(event))
                .forEach(subject -> subject.record(event));
        FlightRecorder.addPeriodicEvent(event.asSubclass(Event.class), hook);
        return hook;
    }

    void close() {
        hooks.values().forEach(FlightRecorder::removePeriodicEvent);
    }
}
